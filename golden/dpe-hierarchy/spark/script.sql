-- Reads one table per source object, and leaves one temporary view per target.
-- The conversions below rest on these two settings.
set spark.sql.ansi.enabled = false;
set spark.sql.session.timeZone = UTC;

create or replace temporary view `Donors` as
select
  `Id__c` as `Donor_Id`,
  `Name__c` as `Name`,
  `Parent__c` as `Parent`,
  `Score__c` as `Score`
from `Donor__dll`;

create or replace temporary view `Above` as
select string(`Donor_Id`) as id, array_compact(array(min(string(`Parent`)))) as up
from `Donors`
where string(`Donor_Id`) is not null
group by 1;

create or replace temporary view `Above_2` as
select a.id, array_distinct(concat(a.up, coalesce(b.up, array()))) as up
from `Above` a
left join `Above` b on b.id = try_element_at(a.up, -1);
cache table `Above_2`;

create or replace temporary view `Above_3` as
select a.id, array_distinct(concat(a.up, coalesce(b.up, array()))) as up
from `Above_2` a
left join `Above_2` b on b.id = try_element_at(a.up, -1);
cache table `Above_3`;

create or replace temporary view `Above_4` as
select a.id, array_distinct(concat(a.up, coalesce(b.up, array()))) as up
from `Above_3` a
left join `Above_3` b on b.id = try_element_at(a.up, -1);
cache table `Above_4`;

create or replace temporary view `Above_5` as
select a.id, array_distinct(concat(a.up, coalesce(b.up, array()))) as up
from `Above_4` a
left join `Above_4` b on b.id = try_element_at(a.up, -1);
cache table `Above_5`;

create or replace temporary view `Above_6` as
select a.id, array_distinct(concat(a.up, coalesce(b.up, array()))) as up
from `Above_5` a
left join `Above_5` b on b.id = try_element_at(a.up, -1);
cache table `Above_6`;

create or replace temporary view `Above_7` as
select a.id, array_distinct(concat(a.up, coalesce(b.up, array()))) as up
from `Above_6` a
left join `Above_6` b on b.id = try_element_at(a.up, -1);
cache table `Above_7`;

create or replace temporary view `Above_8` as
select a.id, array_distinct(concat(a.up, coalesce(b.up, array()))) as up
from `Above_7` a
left join `Above_7` b on b.id = try_element_at(a.up, -1);
cache table `Above_8`;

create or replace temporary view `Above_9` as
select r.*, array_distinct(concat(array_compact(array(string(r.`Donor_Id`), string(r.`Parent`))), if(size(c.up) >= 128, raise_error('a hierarchy is more than 128 levels deep'), coalesce(c.up, array())))) as `_lineage`
from `Donors` r
left join `Above_8` c on c.id = string(r.`Parent`);

create or replace temporary view `Above_10` as
select
  r.`Donor_Id`,
  r.`Name`,
  r.`Parent`,
  r.`Score`,
  case when string(r.`Donor_Id`) is not null and size(slice(r.`_lineage`, 2, size(r.`_lineage`))) > 0 then concat('\\', array_join(slice(r.`_lineage`, 2, size(r.`_lineage`)), '\\')) end as `Ancestors`
from `Above_9` r;

create or replace temporary view `Tree` as
select string(`Donor_Id`) as id, array_compact(array(min(string(`Parent`)))) as up
from `Above_10`
where string(`Donor_Id`) is not null
group by 1;

create or replace temporary view `Tree_2` as
select a.id, array_distinct(concat(a.up, coalesce(b.up, array()))) as up
from `Tree` a
left join `Tree` b on b.id = try_element_at(a.up, -1);
cache table `Tree_2`;

create or replace temporary view `Tree_3` as
select a.id, array_distinct(concat(a.up, coalesce(b.up, array()))) as up
from `Tree_2` a
left join `Tree_2` b on b.id = try_element_at(a.up, -1);
cache table `Tree_3`;

create or replace temporary view `Tree_4` as
select a.id, array_distinct(concat(a.up, coalesce(b.up, array()))) as up
from `Tree_3` a
left join `Tree_3` b on b.id = try_element_at(a.up, -1);
cache table `Tree_4`;

create or replace temporary view `Tree_5` as
select a.id, array_distinct(concat(a.up, coalesce(b.up, array()))) as up
from `Tree_4` a
left join `Tree_4` b on b.id = try_element_at(a.up, -1);
cache table `Tree_5`;

create or replace temporary view `Tree_6` as
select a.id, array_distinct(concat(a.up, coalesce(b.up, array()))) as up
from `Tree_5` a
left join `Tree_5` b on b.id = try_element_at(a.up, -1);
cache table `Tree_6`;

create or replace temporary view `Tree_7` as
select a.id, array_distinct(concat(a.up, coalesce(b.up, array()))) as up
from `Tree_6` a
left join `Tree_6` b on b.id = try_element_at(a.up, -1);
cache table `Tree_7`;

create or replace temporary view `Tree_8` as
select a.id, array_distinct(concat(a.up, coalesce(b.up, array()))) as up
from `Tree_7` a
left join `Tree_7` b on b.id = try_element_at(a.up, -1);
cache table `Tree_8`;

create or replace temporary view `Tree_9` as
select r.*, array_distinct(concat(array_compact(array(string(r.`Donor_Id`), string(r.`Parent`))), if(size(c.up) >= 128, raise_error('a hierarchy is more than 128 levels deep'), coalesce(c.up, array())))) as `_lineage`
from `Above_10` r
left join `Tree_8` c on c.id = string(r.`Parent`);

create or replace temporary view `Tree_10` as
select
  `_ancestor`,
  sum(`Score`) as total0,
  count(`Score`) as total1
from `Tree_9` lateral view explode(`_lineage`) as `_ancestor`
where string(`Donor_Id`) is not null
group by `_ancestor`;

create or replace temporary view `Tree_11` as
select
  r.`Donor_Id`,
  r.`Name`,
  r.`Parent`,
  r.`Score`,
  r.`Ancestors`,
  case when string(r.`Donor_Id`) is not null and size(r.`_lineage`) > 0 then concat('\\', array_join(r.`_lineage`, '\\')) end as `Path`,
  t.total0 as `Sum_Below`,
  t.total1 as `Count_Below`
from `Tree_9` r
left join `Tree_10` t on t.`_ancestor` = string(r.`Donor_Id`);

create or replace temporary view `Result__dll` as
select
  `Donor_Id` as `Donor_Id__c`,
  `Ancestors` as `Ancestors__c`,
  `Path` as `Path__c`,
  `Sum_Below` as `Sum_Below__c`,
  `Count_Below` as `Count_Below__c`
from `Tree_11`;
